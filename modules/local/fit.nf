include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process FIT {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 3 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path('network.npz'), path('seeds.npz'), path(trees, stageAs: 'trees*.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('handover.npz'), emit: handover

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_fit.py --cohort cohort.npz --network network.npz --seeds seeds.npz --trees ${trees} --settings ${json(job.settings)}
    """

    stub:
    """
    touch handover.npz
    """
}
