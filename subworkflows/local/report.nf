// The conclusions and tables, the literature step if that was asked for, and the report.

include { LITERATURE } from '../../modules/local/literature'
include { RENDER } from '../../modules/local/render'
include { TABLES } from '../../modules/local/tables'
include { digestOf } from './utils/digest'
include { versioned } from './utils/files'
include { jobOf } from './utils/helpers'
include { bytesOf } from './utils/sizes'

def withBytes(parts) {
    return [parts, bytesOf(parts.collect { part -> part.resolve('tables.npz') })]
}

workflow REPORT {
    take:
    parts // [key, folder]. The keys put the predictions in the order of their cohorts.
    plan
    kernels

    main:
    def sorted = parts.toList().filter { pairs -> pairs }.map { pairs ->
        withBytes(pairs.toSorted { pair -> "${pair[0]}\t${pair[1].toUriString()}".toString() }.collect { pair -> pair[1] })
    }
    TABLES(sorted, jobOf(plan, 'tables'), kernels)
    LITERATURE(TABLES.out.concluded, plan.map { p -> p.parameters }.filter { given -> given.pubmed_terms }, kernels)
    RENDER(
        TABLES.out.concluded.concat(LITERATURE.out.parts).collect().map { folders -> withBytes(folders) },
        versioned(moduleDir.parent.resolveSibling('assets/hgnc.tsv.gz')),
        plan.map { p -> [parameters: p.parameters, nextflow: nextflow.version.toString()] },
        jobOf(plan, 'report').map { job -> [job, digestOf(files("${moduleDir.parent.parent}/bin/steinermark/report/**"))] },
        kernels,
    )

    emit:
    tables = TABLES.out.results
    results = RENDER.out.results
    findings = RENDER.out.findings
}
