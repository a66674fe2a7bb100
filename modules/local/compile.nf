// Every later task stages the kernels, so an edit to one of them reruns them all.
process COMPILE {
    label 'small'

    input:
    val job

    output:
    path 'kernels', emit: kernels

    script:
    """
    exec sm_compile.py
    """

    stub:
    """
    mkdir kernels && touch kernels/stub
    """
}
