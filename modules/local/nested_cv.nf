include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

// Without a network, it runs the recipes that use none.
process NESTED_CV {
    tag "${meta.id} ${numbers[0] + 1}-${numbers[1]}"
    label 'medium'
    ext bytes: { 4 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(network, stageAs: 'network.npz'), path(sets, stageAs: 'sets.npz'), path(assayable, stageAs: 'assayable.npz'), val(numbers), path(selections, stageAs: 'selections.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('predictions.npz'), emit: predictions

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_nested_cv.py --cohort cohort.npz --network ${network} --sets ${sets} --assayable ${assayable} \\
        --selections ${selections} --numbers ${numbers.join(':')} --settings ${json(job.settings)}
    """

    stub:
    """
    touch predictions.npz
    """
}
