include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process STUDY {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 2 * bytesOf([cohorts, scores]) + 4 * bytesOf(nulls) }

    input:
    tuple val(meta), path(cohorts, stageAs: 'cohort*.npz'), path(scores, stageAs: 'scores*.npz'), path('matches.npz'), path(nulls, stageAs: 'distribution*.npz')
    path 'sets.npz'
    val job
    path 'kernels'

    output:
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_study.py --study ${json(meta.study)} --cohorts ${cohorts} --scores ${scores} --matches matches.npz \\
        --nulls ${nulls} --sets sets.npz --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz
    """
}
