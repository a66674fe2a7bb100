include { json ; quote } from '../../subworkflows/local/utils/helpers'

process READ_SIGNATURES {
    tag "${option}"
    label 'small'

    input:
    tuple val(option), val(typed), path(files, stageAs: 'in*/*', arity: '1..*')
    path gene_table, stageAs: 'genes/*'
    val job

    output:
    tuple val(option), path('value.npz'), emit: value, optional: true
    path 'reading.npz', emit: reading
    path 'parts', emit: parts

    script:
    """
    exec sm_read_signatures.py --option ${json(option)} --typed ${json(typed)} \\
        --files ${files.collect { staged -> quote(staged) }.join(' ')} --gene_table ${quote(gene_table)}
    """

    stub:
    """
    mkdir parts && touch value.npz reading.npz parts/tables.npz
    """
}
