process TABLES {
    label 'medium'
    ext bytes: { 4 * bytes }

    input:
    tuple path(parts, stageAs: 'part*'), val(bytes)
    val job
    path 'kernels'

    output:
    path 'results', emit: results
    path 'concluded', emit: concluded

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_tables.py --parts ${parts}
    """

    stub:
    """
    mkdir results concluded && touch results/stub concluded/tables.npz
    """
}
