include { json ; quote } from '../../subworkflows/local/utils/helpers'

process READ_GENE_SETS {
    label 'small'

    input:
    tuple val(typed), path(files, stageAs: 'in*/*', arity: '0..*')
    path gene_table, stageAs: 'genes/*'
    val job

    output:
    path 'sets.npz', emit: sets, optional: true
    path 'reading.npz', emit: reading
    path 'parts', emit: parts

    script:
    """
    exec sm_read_gene_sets.py --typed ${json(typed)} --files ${files.collect { staged -> quote(staged) }.join(' ')} \\
        --gene_table ${quote(gene_table)}
    """

    stub:
    """
    mkdir parts && touch sets.npz reading.npz parts/tables.npz
    """
}
