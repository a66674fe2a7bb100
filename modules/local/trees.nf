include { json } from '../../subworkflows/local/utils/helpers'

process TREES {
    tag "${meta.id} ${numbers[0] + 1}-${numbers[1]}"
    label 'small'

    input:
    tuple val(meta), path('network.npz'), path('seeds.npz'), val(numbers)
    val job
    path 'kernels'

    output:
    tuple val(meta), val(numbers), path('trees.npz'), emit: trees

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_trees.py --network network.npz --seeds seeds.npz --numbers ${numbers.join(':')} --settings ${json(job.settings)}
    """

    stub:
    """
    touch trees.npz
    """
}
