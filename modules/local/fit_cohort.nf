include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process FIT_COHORT {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 4 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(sets, stageAs: 'sets.npz'), path(assayable, stageAs: 'assayable.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('handover.npz'), emit: handover
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_fit_cohort.py --cohort cohort.npz --sets ${sets} --assayable ${assayable} --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz handover.npz
    """
}
