process CONSENSUS_PEAKS {
    tag "${meta.id}"
    label 'large'

    input:
    tuple val(meta), path('cohort.npz'), path('counts/*')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('consensus.npz'), emit: cohorts

    script:
    """
    exec sm_consensus_peaks.py --cohort cohort.npz --counts counts/*
    """

    stub:
    """
    touch consensus.npz
    """
}
