"""The verb for the table of sites."""

from seekers_gui.cli.terminal import say, show_json, show_table
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_json, add_list, add_project_verb, count
from seekers_gui.core.errors import UserError
from seekers_gui.core.paths import user_path
from seekers_gui.core.sites import column_titles
from seekers_gui.core.wording import counted


def register(verbs: Verbs) -> None:
    more = "Every row of your list of seeds is accounted for, with its other columns."
    parser = add_project_verb(verbs, "sites", _sites, "show or save what came of each site, or give sites more", more)
    parser.add_argument("out", nargs="?", type=user_path, metavar="OUT", help="ends in .xlsx or .csv")
    parser.add_argument("--more", type=count, metavar="N", help="N more pages for each site whose budget is spent")
    add_list(parser, "--site", "SITE", "give --more to these sites only")
    add_json(parser)


def _sites(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.collect import sites

    if options.site and not options.more:
        raise UserError("--site says who gets more budget; add --more with a number of pages.")
    if options.more:
        given = counted(len(sites.give_budget(project, options.site, options.more)), "site")
        goes_on = "The crawl goes on there." if project.is_crawling() else "`seekers crawl` fetches them."
        say(f"Gave {given} {counted(options.more, 'more page')}. {goes_on}")
    if options.out:
        say(f"Wrote {sites.write_sites(project, options.out)} to {options.out}.")
    if options.json:
        show_json([sites.as_json(site) for site in sites.sites_of(project)])
    elif not (options.out or options.more):
        table = sites.sites_of(project)
        titles = column_titles(table)
        rows = (
            (site.name or "–", *map(site.cell, titles), site.fetched, site.relevant, site.outcome, site.detail)
            for site in table
        )
        show_table(("site", *titles, "fetched", "relevant", "outcome", "detail"), rows)
        say(sites.summary(table) or "There are no seeds yet.")
