include { CONSENSUS_PEAKS                           } from '../../modules/local/consensus_peaks'
include { COUNT_READS ; COUNT_READS as RECOUNT_READS } from '../../modules/local/count_reads'
include { SCORE_READS                               } from '../../modules/local/score_reads'
include { versioned } from './utils/files'
include { inOrder ; jobOf } from './utils/helpers'

// From each sample's reads to a cohort of TDM scores.
workflow READS {
    take:
    cohorts  // meta, the stored ReadsCohort, its samples as [index, label, file], and a FASTA or []
    plan
    kernels

    main:
    def settings = plan.map { p -> p.parameters }
    // A cohort that came as a matrix of counts has no reads, and is only scored.
    def matrices = cohorts.filter { row -> !row[2] }.map { meta, cohort, _reads, _fasta -> [meta, cohort, []] }
    def planned = cohorts.filter { row -> row[2] as boolean }.combine(settings)
    def counting = jobOf(plan, 'count_reads')
    def samples = planned.flatMap { meta, _cohort, reads, fasta, given ->
        // Only the mismatches of a CRAM file need the FASTA, which is too large to copy for nothing.
        def reference = fasta && given.max_mismatches != null ? versioned(fasta) : []
        reads.collect { sample -> [meta, sample.index, sample.label, versioned(sample.file), reference] }
    }
    def sizes = cohorts.map { meta, _cohort, reads, _fasta -> [meta, reads.size()] }
    def annotated = cohorts.map { meta, cohort, _reads, _fasta -> [meta, cohort] }
    def by_peaks = planned.filter { row -> row.last().windows == 'peaks' }.map { row -> row.take(2) }
    def by_islands = planned.filter { row -> row.last().windows != 'peaks' }.map { row -> row.take(2) }

    COUNT_READS(samples.combine(annotated, by: 0).map { row -> row + [[]] }, counting, kernels)
    def counted = byCohort(COUNT_READS.out.counts, sizes)

    CONSENSUS_PEAKS(by_peaks.join(counted), jobOf(plan, 'consensus_peaks'), kernels)
    RECOUNT_READS(
        samples.combine(CONSENSUS_PEAKS.out.cohorts, by: 0).join(COUNT_READS.out.counts, by: [0, 1]),
        counting,
        kernels,
    )
    def recounted = byCohort(RECOUNT_READS.out.counts, sizes)

    SCORE_READS(
        by_islands.join(counted).mix(CONSENSUS_PEAKS.out.cohorts.join(recounted), matrices),
        jobOf(plan, 'score_reads'),
        kernels,
    )

    emit:
    cohorts = SCORE_READS.out.cohorts
    parts   = SCORE_READS.out.parts
}

// A cohort's counts in the order of its samples, as soon as the last one is there.
def byCohort(counts, sizes) {
    return counts
        .combine(sizes, by: 0)
        .map { meta, index, file, size -> [groupKey(meta, size), [index, file]] }
        .groupTuple()
        .map { key, rows -> [key.getGroupTarget(), inOrder(rows)] }
}
