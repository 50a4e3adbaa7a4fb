"""Words that could be said of anything, and what is left of a text without them."""

from functools import cache

from rules.text.dates import MONTHS, WEEKDAYS
from rules.text.numbers import NUMBER_WORDS
from rules.text.words import Passage, Stems

# They stand in for the thing that should have been named.
FILLER = Stems("""
    thing thingy stuff something anything everything nothing someone somebody somewhere somehow whatever whatnot etc
    misc miscellaneous various assorted several sundry random general generic bit piece odds usual normal typical
    ordinary standard matter business issue situation topic subject affair aspect item certain particular
""")
_LABELS = Stems("""
    note info information detail fact data record entry row memo memory reminder remember important importance
    urgent priority todo task untitled unnamed unknown title summary description update status fyi nb asap
    attention heads notice alert flag follow followup check pending upcoming event appointment appt activity plan
    schedule calendar commitment constraint preference habit routine personal profile background context
    user person new old latest recent current previous earlier later soon last next future past final draft default
    idea thought comment remark observation point question problem concern story news change key main big small
    little quick brief useful interesting relevant noteworthy significant worth good great nice bad fine okay ok
    extra additional further misc mind aware forget know need want sort deal handle look see mention discuss talk
    tell say said ask happen keep get go come make take put give let use try bear regard concerning re please
    note noted save reference way kind type lot couple few many time date day week month deadline due meeting
    life stuff like dislike favourite favorite thing tidbit snippet insight conversation chat message share bring
    arrangement list obligation regular recurring weekly daily monthly yes definitely maybe probably actually today
    quirk trait characteristic ongoing eventually extract
""")
_ACTIVITIES = Stems("""
    work meeting call phone errand chore admin task job session activity busy productive progress spend catch
    continue carry finish start begin complete attend run move tick list sort tidy potter mess hang relax chill rest
    break free downtime block slot period stretch while hour minute morning afternoon evening night weekend
    place outside home house town whole entire rest long short quiet slow mostly mainly basically pretty fairly
    special report bunch number range variety load handful outstanding accumulate pile involve focus engage
    require necessary appropriate expect end stay head pop step turn wrap manage address tackle accomplish achieve
    effort project people forward ahead top track plate loose tie care went well decent solid fair amount part
    overall lots project headway glad
    touch base sync discussion visit outing trip different mix uneventful lazy yesterday tonight ongoing anyway
""")
# A summary that adds only these to its title adds nothing.
PADDING = Stems("""
    user person someone somebody individual people mention state say said tell indicate note report share express
    confirm describe according conversation chat previously known fact case true truly indeed actually basically
    essentially simply generally general definitely certainly clearly apparently great deal lot fairly pretty regard
    respect term matter thing something kind sort type way aware worth remember record entry row item information
    relevant important future reference purpose refer concern involve consider regard happen occur take place due
    schedule plan book set arrange hold go get make own possess keep currently present like love enjoy fond fan
    keen prefer preference favourite favorite favour dislike hate afraid fear scared frightened suffer experience
    condition appointment event upcoming attend able capable use come mean word put speak herself himself identify
    personal personally particular particularly strong strongly real genuinely thought understood establish point
    bring topic discussion course life part aspect characteristic trait tend tendency given time date day
    see title above further detail useful helpful later additional context language
""")
_WHEN = Stems(" ".join([*MONTHS, *WEEKDAYS, *NUMBER_WORDS, "tomorrow pm st nd rd th"]))


@cache
def _unspecific() -> frozenset[str]:
    return FILLER() | _LABELS() | _WHEN()


def specifics(passage: Passage) -> set[str]:
    """The stems that say what a label is about. A date says when, and not what."""
    return {each for each in passage.stems - _unspecific() if not each[0].isdigit()}


def activity_specifics(passage: Passage) -> set[str]:
    """The same for an account of time spent, where "work" and "meeting" say nothing either."""
    return specifics(passage) - _ACTIVITIES()
