include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

// Apart from NESTED_CV, so that a change of classifiers grows no tree again.
process FOLD_TREES {
    tag "${meta.id} ${numbers[0] + 1}-${numbers[1]}"
    label 'medium'
    ext bytes: { 3 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path('network.npz'), val(numbers)
    val job
    path 'kernels'

    output:
    tuple val(meta), val(numbers), path('selections.npz'), emit: selections

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_fold_trees.py --cohort cohort.npz --network network.npz --numbers ${numbers.join(':')} --settings ${json(job.settings)}
    """

    stub:
    """
    touch selections.npz
    """
}
