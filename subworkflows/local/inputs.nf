// Reads and checks every input. Nothing leaves this workflow until all of them are sound.

include { absent ; versioned } from './utils/files'
include { inOrder ; jobOf ; readJson ; stopOn } from './utils/helpers'
include { providePeakCaller } from './utils/preflight'
include { absentRows ; filesOf ; locationsOf ; present ; readsOf ; rowsOf } from './utils/sheets'
include { CHECK } from '../../modules/local/check'
include { READ_COHORT } from '../../modules/local/read_cohort'
include { READ_GENE_SETS } from '../../modules/local/read_gene_sets'
include { READ_NETWORK } from '../../modules/local/read_network'
include { READ_SIGNATURES } from '../../modules/local/read_signatures'
include { READS } from './reads'

workflow INPUTS {
    take:
    plan
    kernels

    main:
    def geneTable = plan.map { p ->
        stopOn(['gene_table', 'gene_sets', 'known_genes', 'signature_genes', 'rival_signatures'].collectMany { option -> absent("--${option}", filesOf(p, option)) })
        versioned(filesOf(p, 'gene_table')[0] ?: moduleDir.parent.resolveSibling('assets/hgnc.tsv.gz'))
    }
    def setFiles = plan.map { p ->
        def files = filesOf(p, 'gene_sets') + filesOf(p, 'known_genes')
        def typed = ['gene_sets', 'known_genes'].collectEntries { option -> [option, locationsOf(p, option)] }
        [typed, files.collect { path -> versioned(path) }]
    }
    READ_GENE_SETS(setFiles, geneTable, jobOf(plan, 'read_gene_sets'))
    def signatureFiles = plan.flatMap { p ->
        ['signature_genes', 'rival_signatures'].findAll { option -> p.parameters[option] }.collect { option ->
            [option, locationsOf(p, option), filesOf(p, option).collect { path -> versioned(path) }]
        }
    }
    READ_SIGNATURES(signatureFiles, geneTable, jobOf(plan, 'read_signatures'))
    READ_NETWORK(plan.flatMap { p -> present(rowsOf(p, 'networks')) }, geneTable, jobOf(plan, 'read_network'), kernels)
    READ_COHORT(plan.flatMap { p -> present(rowsOf(p, 'cohorts')) }, geneTable, jobOf(plan, 'read_cohort'), kernels)
    CHECK(
        READ_COHORT.out.reading.map { meta, path -> [meta.name, path] }.toList().map { pairs -> inOrder(pairs) },
        READ_NETWORK.out.reading.map { meta, path -> [meta.name, path] }.toList().map { pairs -> inOrder(pairs) },
        READ_GENE_SETS.out.reading.mix(READ_SIGNATURES.out.reading).toSortedList(),
        jobOf(plan, 'check'),
    )

    def listed = READ_COHORT.out.reads.combine(plan).map { meta, path, p -> readsOf(p, meta, path) }
    def absentReads = listed.flatMap { meta, reads, _fasta -> absent("Cohort '${meta.name}'", reads.collect { read -> read.file }) }
    def sound = CHECK.out.check
        .combine(plan)
        .combine(absentReads.toSortedList().map { problems -> [problems] })
        .map { path, p, problems ->
            def check = readJson(path)
            stopOn(absentRows(p) + problems + check.problems)
            log.info("\n${check.text}\n")
            true
        }
    def cohortFiles = READ_COHORT.out.cohort.join(listed, remainder: true).combine(sound)
    def ofReads = cohortFiles
        .filter { row -> row[2] != null }
        .combine(plan)
        .map { meta, cohort, reads, fasta, _sound, p ->
            stopOn(reads ? providePeakCaller(p.parameters) : [])
            [meta, cohort, reads, fasta]
        }
    READS(ofReads, plan, kernels)

    // A file of reads may turn out to be damaged, so the analysis waits for the last one.
    def ready = cohortFiles.filter { row -> row[2] == null }.map { row -> row.take(2) }.mix(READS.out.cohorts).toList().map { all -> [all] }

    emit:
    cohorts = ready.combine(plan).flatMap { all, p ->
        def specs = p.cohorts.collectEntries { row -> [row.name, row.spec] }
        all.toSorted { row -> row[0].name }.collect { meta, path -> [meta + [study: specs[meta.name].study ?: 'study', assay: specs[meta.name].assay, use: specs[meta.name].use], path] }
    }
    networks = READ_NETWORK.out.network
    sets = READ_GENE_SETS.out.sets
    signatures = READ_SIGNATURES.out.value.toList().map { pairs -> pairs.collectEntries() }
    parts = READ_COHORT.out.parts.map { meta, path -> ["1\t${meta.name}\t1", path] }.mix(
        READS.out.parts.map { meta, path -> ["1\t${meta.name}\t2", path] },
        READ_NETWORK.out.parts.map { meta, path -> ["2\t${meta.name}", path] },
        READ_GENE_SETS.out.parts.mix(READ_SIGNATURES.out.parts).map { path -> ['3', path] },
    )
}
