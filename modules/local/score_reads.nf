include { json } from '../../subworkflows/local/utils/helpers'

process SCORE_READS {
    tag "${meta.id}"
    label 'large'
    ext bytes: { 25 * (cohort.size() + (counts instanceof Path ? [counts] : counts).sum(0) { file -> file.size() }) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path(counts, stageAs: 'counts/*')
    val job
    path 'kernels'

    output:
    tuple val(meta), path('scored.npz'), emit: cohorts
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    exec sm_score_reads.py --cohort cohort.npz --counts counts --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch scored.npz parts/part
    """
}
