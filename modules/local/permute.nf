include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process PERMUTE {
    tag "${meta.id} ${numbers[0] + 1}-${numbers[1]}"
    label 'medium'
    ext bytes: { 3 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path('network.npz'), path('seeds.npz'), val(numbers)
    val job
    path 'kernels'

    output:
    tuple val(meta), val(numbers), path('null.npz'), emit: runs

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_permute.py --cohort cohort.npz --network network.npz --seeds seeds.npz \\
        --numbers ${numbers.join(':')} --settings ${json(job.settings)}
    """

    stub:
    """
    touch null.npz
    """
}
