include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process FINDINGS {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 2 * bytesOf([cohorts, scores, trees, validation]) }

    input:
    tuple val(meta), path(cohorts, stageAs: 'cohort*.npz'), path(scores, stageAs: 'scores*.npz'), path('matches.npz'), path(trees, stageAs: 'trees*.npz'), val(owners), path(validation, stageAs: 'validation*.npz')
    path 'sets.npz'
    val job
    path 'kernels'

    output:
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_findings.py --study ${json(meta.study)} --cohorts ${cohorts} --scores ${scores} --matches matches.npz \\
        --trees ${trees} --owners ${json(owners)} --validation ${validation} --sets sets.npz --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz
    """
}
