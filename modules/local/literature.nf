include { json } from '../../subworkflows/local/utils/helpers'

// NCBI_API_KEY reaches the script through the environment, so that it stands in no file.
process LITERATURE {
    label 'small'
    errorStrategy 'ignore'
    // A failed look-up also ends well, and -resume must try it again.
    cache false

    input:
    path 'concluded'
    val parameters
    path 'kernels'

    output:
    path 'literature', emit: parts

    script:
    """
    export STEINERMARK_KERNELS=kernels
    exec sm_literature.py --parts concluded --terms ${json(parameters.pubmed_terms)} \\
        --genes ${parameters.pubmed_genes} --email ${json(parameters.pubmed_email)}
    """

    stub:
    """
    mkdir literature && touch literature/tables.npz
    """
}
