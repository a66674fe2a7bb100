include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process VALIDATE {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { bytesOf(discovery) + 4 * bytesOf(cohorts) }

    input:
    tuple val(meta), path('trained'), path(discovery, stageAs: 'discovery*.npz'), path(cohorts, stageAs: 'cohort*.npz'), path(rivals, stageAs: 'rivals.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_validate.py --study ${json(meta.study)} --trained trained --discovery ${discovery} --cohorts ${cohorts} \\
        --rivals ${rivals} --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz
    """
}
