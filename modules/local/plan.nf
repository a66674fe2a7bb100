include { json ; quote } from '../../subworkflows/local/utils/helpers'

// It has no stub, since the stubs of the other processes need a true plan.
process PLAN {
    label 'small'

    input:
    path 'schema.json'
    path cohorts, stageAs: 'cohorts/*'
    path networks, stageAs: 'networks/*'
    val given
    val digest

    output:
    path 'plan.json', emit: plan
    path 'parts', emit: parts

    script:
    """
    exec sm_plan.py --schema schema.json --parameters ${json(given['values'])} --passed_over ${json(given.passed_over)} \\
        --cohorts ${cohorts ? quote(cohorts) : ''} --networks ${networks ? quote(networks) : ''}
    """
}
