include { json } from '../../subworkflows/local/utils/helpers'

// `earlier` is the sample's first count, whose peaks a count in consensus peaks carries on.
process COUNT_READS {
    tag "${meta.id} ${index + 1}"
    label 'medium'

    input:
    tuple val(meta), val(index), val(typed), path('reads'), path(fasta, stageAs: 'reference'), path('cohort.npz'), path(earlier, stageAs: 'earlier.npz')
    val job
    path 'kernels'

    output:
    tuple val(meta), val(index), path("${index}.npz"), emit: counts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_count_reads.py --cohort cohort.npz --reads reads --label ${json(typed)} --index ${index} \\
        --fasta ${fasta} --earlier ${earlier} --threads ${task.cpus} --settings ${json(job.settings)}
    """

    stub:
    """
    touch ${index}.npz
    """
}
