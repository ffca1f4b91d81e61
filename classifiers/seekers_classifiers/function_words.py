"""Common words that name no topic. scikit-learn's list will not do: it has fire, mill, bill and interest."""

_BY_LANGUAGE = {
    "de": """aber alle allen aller alles also andere anderen auch beim bereits dabei damit dann darauf dass dazu denen
        denn deren dessen dies diese diesem diesen dieser dieses doch dort durch eine einem einen einer eines einige
        etwa gegen gibt habe haben hatte hier ihre ihrem ihren ihrer immer jedoch kann kein keine können machen mehr
        muss müssen nach nicht noch oder ohne schon sehr sein seine seinen seiner seit selbst sich sind soll sollen
        sollte sondern sowie unter über viele während weil weitere welche wenn werden wieder wird wurde wurden zwei
        zwischen""",
    "en": """about above across after again against all almost along already also although always among and another
        any are around became because become becomes been before behind being below between beyond both but can
        cannot could did does down during each either else enough even ever every few first for former from further
        get had has have her here hers herself him himself his how however into its itself just last later least
        less made make many may might more most mostly much must never next none nor not nothing now off often once
        one only onto other others otherwise our ours out over own per perhaps please rather same see seem seemed
        seems several shall she should since some something sometimes still such take than that the their them
        themselves then there therefore these they this those though three through throughout thus together too
        toward towards two under until upon very via was well were what whatever when where whereas whether which
        while who whole whom whose why will with within without would yet you your yours""",
    "es": """además algunos antes aunque cada como cual cuando debe desde después donde durante ellos entre esta están
        estas este esto estos está fueron hace hacer hasta mismo mucho nuestro otra otras otro otros para parte pero
        porque puede pueden según siempre sido sobre solo sólo también tanto tiene tienen toda todas todo todos""",
    "fr": """ainsi alors après aussi autre autres avait avant avec avoir bien cela celle celui cette ceux chaque comme
        dans depuis deux doit donc dont elle elles encore entre être était faire fait leur leurs lors mais même notre
        nous peut peuvent plus pour sans selon sera sont sous tous tout toute toutes très votre vous""",
    "it": """agli alcuni alla alle altri anche ancora come dagli dalla dalle degli della delle dello dopo dove essere
        hanno loro molto nella nelle negli ogni perché possono prima quale quali quando quella quelli quello questa
        queste questi questo sono stata stato sulla tutte tutti tutto viene""",
    "nl": """alle alleen andere daar deze door echter geen hebben heeft hier hoeft kunnen maar meer moet moeten naar
        niet omdat onder over tegen tussen veel voor waar waren welke werd worden wordt zich zijn zoals zullen""",
    "pl": """albo bardzo będzie były było dlatego jako jednak jego jest jeszcze jeśli która które którego który których
        może można nawet oraz podczas przed przez przy także tego tych tylko również więc""",
    "pt": """ainda além até cada como depois deve eles essa esse esta este estão está foram isso mais mesmo muito
        outras outros para pela pelas pelo pelos pode podem qual quando seus suas sobre também todas todos""",
    "ru": """более будет будут были было быть вашей весь всех всего даже если есть когда которая которое которые
        который которых между много может можно могут нужно однако очень после поэтому своей свои себя также таким
        только чтобы через этим этих этого этой этом этот является""",
}

FUNCTION_WORDS = frozenset(word for words in _BY_LANGUAGE.values() for word in words.split())
