process CHECK {
    label 'small'

    input:
    path cohorts, stageAs: 'cohort*.npz'
    path networks, stageAs: 'network*.npz'
    path sets, stageAs: 'sets*.npz'
    val job

    output:
    path 'check.json', emit: check

    script:
    """
    exec sm_check.py --cohorts ${cohorts} --networks ${networks} --sets ${sets}
    """

    stub:
    """
    echo '{"problems": [], "text": "Stubs read no file."}' > check.json
    """
}
