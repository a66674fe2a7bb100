include { json ; quote } from '../../subworkflows/local/utils/helpers'

process READ_COHORT {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 4 * text_bytes }

    input:
    tuple val(meta), val(row), path(files, stageAs: 'in*/*', arity: '1..*'), val(text_bytes)
    path gene_table, stageAs: 'genes/*'
    val job
    path 'kernels'

    output:
    tuple val(meta), path('cohort.npz'), emit: cohort, optional: true
    tuple val(meta), path('reads.json'), emit: reads, optional: true
    tuple val(meta), path('reading.npz'), emit: reading
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_read_cohort.py --row ${json(row)} --files ${files.collect { staged -> quote(staged) }.join(' ')} \\
        --gene_table ${quote(gene_table)} --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch cohort.npz reading.npz parts/tables.npz
    """
}
