include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process SEEDS {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 2 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path('network.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('seeds.npz'), emit: seeds

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_seeds.py --cohort cohort.npz --network network.npz --settings ${json(job.settings)}
    """

    stub:
    """
    touch seeds.npz
    """
}
