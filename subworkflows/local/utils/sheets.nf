// From the parameters and the plan to the user's files.

include { absent ; isFolder ; locate ; versioned } from './files'
include { readJson ; slug } from './helpers'

// The sheet that the pipeline ships under a name, as for `--networks string`. A file of that name comes first.
def shippedSheet(option, typed) {
    def name = typed.toLowerCase()
    if (!(name ==~ /[a-z]+/) || file(typed).isFile()) {
        return null
    }
    def shipped = moduleDir.resolve("../../../assets/${option}/${name}.csv").normalize()
    return shipped.exists() ? shipped : null
}

// The sheet that a parameter names, in a list, before the parameters have been checked.
def sheet(option) {
    def typed = params.containsKey(option) ? params[option] : null
    return typed instanceof CharSequence && typed ? [sheetAt(option, typed.toString())] : []
}

def sheetAt(option, typed) {
    return shippedSheet(option, typed) ?: file(typed, glob: false)
}

// Each row of a sheet as [meta, row, files]. A file that the row only implies counts if it exists.
def rowsOf(plan, option) {
    def base = sheetAt(option, plan.parameters[option])
    return plan[option].collect { planned ->
        def implied = planned.implied.findAll { _column, typed -> locate(base, typed).exists() }
        def row = [name: planned.name, spec: planned.spec + implied, columns: planned.columns + implied.keySet()]
        [[id: slug(row.name), name: row.name], row, row.columns.collect { column -> locate(base, row.spec[column]) }]
    }
}

// The paths and URLs that a parameter lists, with those of a shipped sheet in place of its name.
def locationsOf(plan, option) {
    return [plan.parameters[option] ?: []].flatten().collectMany { typed ->
        def shipped = shippedSheet(option, typed)
        shipped ? shipped.splitCsv(header: true)*.file : [typed]
    }
}

def filesOf(plan, option) {
    return locationsOf(plan, option).collect { typed -> file(typed, glob: false) }
}

// A download from cBioPortal or the GDC is a folder.
def absentFiles(subject, row, files) {
    return [row.columns, files].transpose().collectMany { column, path -> absent(subject, [path], column in ['data', 'samples']) }
}

// The rows whose files are all there, as [meta, row, files to stage, the first file's size as text].
def present(rows) {
    return rows.findAll { _meta, row, files -> !absentFiles('', row, files) }.collect { meta, row, files ->
        [meta, row, files.collect { path -> versioned(path) }, textBytes(files[0])]
    }
}

// Packed tables of numbers hold about three times their size.
def textBytes(path) {
    def bytes = isFolder(path) ? 0 : [path.size(), 0].max()
    return path.name ==~ /(?i).*\.(gz|bz2|xz|zip|xlsx)/ ? 3 * bytes : bytes
}

def absentRows(plan) {
    return [cohorts: 'Cohort', networks: 'Network'].collectMany { option, kind ->
        rowsOf(plan, option).collectMany { meta, row, files -> absentFiles("${kind} '${meta.name}'", row, files) }
    }
}

// A cohort of reads as [meta, [[index, label, file], ...], fasta].
def readsOf(plan, meta, listed) {
    def row = rowsOf(plan, 'cohorts').find { candidate -> candidate[0] == meta }
    def files = [row[1].columns, row[2]].transpose().collectEntries()
    def reads = readJson(listed).withIndex().collect { typed, index -> [index: index, label: typed, file: locate(files.samples, typed)] }
    return [meta, reads, files.fasta ?: []]
}
