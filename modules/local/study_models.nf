include { json } from '../../subworkflows/local/utils/helpers'

// Of the validation cohorts, it reads only which genes they measure.
process STUDY_MODELS {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 3 * pooled }

    input:
    tuple val(meta), path(cohorts, stageAs: 'cohort*.npz'), path('matches.npz'), val(pooled), path(validation, stageAs: 'validation*.npz'), path(assayable, stageAs: 'assayable.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_study_models.py --study ${json(meta.study)} --cohorts ${cohorts} --matches matches.npz --validation ${validation} \\
        --assayable ${assayable} --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz
    """
}
