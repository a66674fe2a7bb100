include { json } from '../../subworkflows/local/utils/helpers'

process LEAVE_ONE_OUT {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 3 * pooled }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(others, stageAs: 'other*.npz'), path(networks, stageAs: 'network*.npz'), path(sets, stageAs: 'sets.npz'), path(assayable, stageAs: 'assayable.npz'), path('matches.npz'), val(pooled)
    val job
    path 'kernels'

    output:
    tuple val(meta), path('predictions.npz'), emit: predictions

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_leave_one_out.py --cohort cohort.npz --others ${others} --networks ${networks} --sets ${sets} \\
        --assayable ${assayable} --matches matches.npz --settings ${json(job.settings)}
    """

    stub:
    """
    touch predictions.npz
    """
}
