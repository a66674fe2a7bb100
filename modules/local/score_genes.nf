include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process SCORE_GENES {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 3 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz')
    path 'sets.npz'
    val job
    path 'kernels'

    output:
    tuple val(meta), path('scores.npz'), emit: scores
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_score_genes.py --study ${json(meta.study)} --cohort cohort.npz --sets sets.npz --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz scores.npz
    """
}
