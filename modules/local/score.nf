include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process SCORE {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { bytesOf(cohort) + 5 * bytesOf(predictions) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(predictions, stageAs: 'predictions*.npz')
    val networks
    val job
    path 'kernels'

    output:
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_score.py --cohort cohort.npz --networks ${json(networks)} --predictions ${predictions} --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz
    """
}
