#!/usr/bin/env nextflow

include { digestOf } from './subworkflows/local/utils/digest'
include { absent ; versioned } from './subworkflows/local/utils/files'
include { readJson ; stopOn } from './subworkflows/local/utils/helpers'
include { givenParameters } from './subworkflows/local/utils/parameters'
include { preflight } from './subworkflows/local/utils/preflight'
include { lastPublisher ; outdirProblems ; replaceResults ; resultsFolder } from './subworkflows/local/utils/publish'
include { sheet } from './subworkflows/local/utils/sheets'
include { ANALYSIS } from './subworkflows/local/analysis'
include { COMPILE } from './modules/local/compile'
include { INPUTS } from './subworkflows/local/inputs'
include { PLAN } from './modules/local/plan'
include { REPORT } from './subworkflows/local/report'

// -resume does not see what a script imports, so this goes into the hash of PLAN, which gives each task its own.
// The report's code is left to RENDER alone.
def libraryDigest() {
    def report = moduleDir.resolve('bin/steinermark/report')
    return digestOf(files("${moduleDir}/bin/**").findAll { path -> !path.startsWith(report) })
}

workflow {
    preflight()
    def outdir = resultsFolder()
    def sheets = ['cohorts', 'networks'].collect { option -> sheet(option) }
    stopOn(absent('--cohorts', sheets[0]) + absent('--networks', sheets[1]) + outdirProblems(outdir))
    def publisherAtStart = lastPublisher(outdir)

    def schema = moduleDir.resolve('nextflow_schema.json')
    def staged = sheets.collect { paths -> paths.collect { path -> versioned(path) } }
    PLAN(schema, staged[0], staged[1], givenParameters(schema), libraryDigest())
    def plan = PLAN.out.plan
        .map { path ->
            def p = readJson(path)
            if (p.help) {
                log.info(p.help)
                return []
            }
            p.warnings.each { warning -> log.warn(warning) }
            stopOn(p.problems)
            [p]
        }
        .flatMap { plans -> plans }
        .first()
    COMPILE(plan.map { p -> p.jobs.compile })
    def kernels = COMPILE.out.kernels

    INPUTS(plan, kernels)
    ANALYSIS(INPUTS.out.cohorts, INPUTS.out.networks, INPUTS.out.sets, INPUTS.out.signatures, plan, kernels)
    REPORT(PLAN.out.parts.map { path -> ['0', path] }.mix(INPUTS.out.parts, ANALYSIS.out), plan, kernels)

    REPORT.out.tables.combine(REPORT.out.results).combine(REPORT.out.findings).map { tables, report, findings ->
        if (workflow.stubRun) {
            return log.info('The stubs ran. No results were written.')
        }
        stopOn(replaceResults([tables, report], outdir, publisherAtStart))
        log.info("\n${findings.getText('UTF-8')}\nThe report is ${outdir.resolve('report.html').toUriString()}")
    }
}
