include { bytesOf } from '../../subworkflows/local/utils/sizes'

process MATCH {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 2 * bytesOf(cohorts) }

    input:
    tuple val(meta), path(cohorts, stageAs: 'cohort*.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('matches.npz'), path('pooled_bytes.txt'), emit: matches

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_match.py --cohorts ${cohorts}
    """

    stub:
    """
    touch matches.npz && echo 0 > pooled_bytes.txt
    """
}
