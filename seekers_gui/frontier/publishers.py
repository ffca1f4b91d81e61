"""Scholarly publishers and databases. They are known to cut off a whole campus when one of its members crawls them."""

PUBLISHERS = frozenset(
    """
    acm.org acs.org agu.org aiaa.org aip.org ams.org annualreviews.org apa.org aps.org ascelibrary.org asm.org asme.org
    beck.de benjamins.com bioone.org bmj.com brill.com cairn.info cambridge.org cell.com cnki.net degruyter.com
    degruyterbrill.com dukeupress.edu ebsco.com ebscohost.com elgaronline.com elsevier.com elsevierhealth.com
    emerald.com factiva.com gale.com heinonline.org ieee.org informs.org ingentaconnect.com iop.org jamanetwork.com
    jstor.org karger.com lexisnexis.com liebertpub.com lww.com muse.jhu.edu nature.com nejm.org nomos-elibrary.de
    optica.org oup.com ovid.com pnas.org proquest.com royalsocietypublishing.org rsc.org sagepub.com science.org
    sciencedirect.com sciencemag.org scopus.com siam.org spiedigitallibrary.org springer.com springernature.com
    tandfonline.com taylorfrancis.com thelancet.com thieme-connect.com thieme-connect.de journals.uchicago.edu
    webofknowledge.com webofscience.com westlaw.com wiley.com worldscientific.com
    """.split()  # noqa: SIM905
)
