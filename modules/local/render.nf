include { json } from '../../subworkflows/local/utils/helpers'

process RENDER {
    label 'medium'
    ext bytes: { 4 * bytes }

    input:
    tuple path(parts, stageAs: 'part*'), val(bytes)
    path 'assets/hgnc.tsv.gz'
    val run
    val job
    path 'kernels'

    output:
    path 'results', emit: results
    path 'findings.txt', emit: findings

    script:
    """
    export STEINERMARK_KERNELS=kernels STEINERMARK_STAGED_ROOT=.
    exec sm_report.py --parts ${parts} --run ${json(run)}
    """

    stub:
    """
    mkdir results && touch results/report.html findings.txt
    """
}
