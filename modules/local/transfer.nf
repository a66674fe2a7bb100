include { json } from '../../subworkflows/local/utils/helpers'

// Without a network, it runs the recipes that use none.
process TRANSFER {
    tag "${meta.id} ${numbers[0] + 1}-${numbers[1]}"
    label 'medium'
    ext bytes: { 4 * ([cohort, sources].flatten().collect { path -> path.size() }.max()) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(network, stageAs: 'network.npz'), path(sets, stageAs: 'sets.npz'), path(assayable, stageAs: 'assayable.npz'), path(handovers, stageAs: 'handover*.npz'), path(sources, stageAs: 'source*.npz'), path('matches.npz'), val(numbers)
    val job
    path 'kernels'

    output:
    tuple val(meta), path('predictions.npz'), emit: predictions

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_transfer.py --cohort cohort.npz --network ${network} --sets ${sets} --assayable ${assayable} \\
        --handovers ${handovers} --sources ${sources} --matches matches.npz --numbers ${numbers.join(':')} --settings ${json(job.settings)}
    """

    stub:
    """
    touch predictions.npz
    """
}
