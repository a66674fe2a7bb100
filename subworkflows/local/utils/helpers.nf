// Small functions that the processes and workflows share.

// One shell word that stays text, whatever it holds.
def quote(text) {
    return "'" + text.toString().replace("'", "'\\''") + "'"
}

// A value as one shell word of JSON.
def json(value) {
    return quote(groovy.json.JsonOutput.toJson(value))
}

def readJson(path) {
    return new groovy.json.JsonSlurperClassic().parseText(path.getText('UTF-8'))
}

// The settings and the digest that PLAN gives one script.
def jobOf(plan, script) {
    return plan.map { p -> p.jobs[script] }
}

// A user's name in a form that is safe in tags, job names and file names.
def slug(name) {
    def plain = name.replaceAll(/[^A-Za-z0-9_.-]/, '_').take(60)
    return plain == name ? name : "${plain}_${name.md5().take(6)}".toString()
}

// The numbers below `total` in consecutive chunks of at most `size`, as [first, end] and as even as can be.
def chunks(total, size) {
    def count = (total + size - 1).intdiv(size)
    return (0..<count).collect { i -> [(i * total).intdiv(count), ((i + 1) * total).intdiv(count)] }
}

// Stop the run with one message that lists every problem.
// Call it from a workflow or a `map` itself: through another function, Nextflow loses the message.
def stopOn(problems) {
    if (problems) {
        def count = problems.size() == 1 ? 'is a problem' : "are ${problems.size()} problems"
        error("There ${count}:\n${problems.collect { problem -> "- ${problem}" }.join('\n')}")
    }
}

// The files of [key, file] pairs in the order of their keys, so that nothing depends on finishing order.
def inOrder(pairs) {
    return pairs.toSorted { a, b -> a[0] <=> b[0] }.collect { pair -> pair[1] }
}

// Gather each analysis's chunks in order, as soon as all are there. `expected` holds [meta, count], also for none.
def gather(chunked, expected) {
    def some = chunked
        .combine(expected, by: 0)
        .map { meta, numbers, path, count -> [groupKey(meta, count), [numbers[0], path]] }
        .groupTuple()
        .map { key, pairs -> [key.getGroupTarget(), inOrder(pairs)] }
    return some.mix(expected.filter { _meta, count -> count == 0 }.map { meta, _count -> [meta, []] })
}
