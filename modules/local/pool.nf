include { bytesOf } from '../../subworkflows/local/utils/sizes'
include { json } from '../../subworkflows/local/utils/helpers'

process POOL {
    tag "${meta.id}"
    label 'medium'
    ext bytes: { 3 * bytesOf(cohort) }

    input:
    tuple val(meta), path(cohort, stageAs: 'cohort.npz'), path('network.npz'), path('seeds.npz'), path(trees, stageAs: 'trees*.npz'), path(runs, stageAs: 'null*.npz'), path(selections, stageAs: 'selections*.npz'), path('scores.npz')
    path 'sets.npz'
    val job
    path 'kernels'

    output:
    tuple val(meta), path('distribution.npz'), emit: distribution
    tuple val(meta), path('parts'), emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_pool.py --study ${json(meta.study)} --cohort cohort.npz --network network.npz --seeds seeds.npz --trees ${trees} \\
        --null ${runs} --selections ${selections} --scores scores.npz --sets sets.npz --settings ${json(job.settings)}
    """

    stub:
    """
    mkdir parts && touch parts/tables.npz distribution.npz
    """
}
