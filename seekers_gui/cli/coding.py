"""The verbs for tags and notes."""

from dataclasses import asdict

from seekers_gui.cli.terminal import say, show, show_json, show_table
from seekers_gui.cli.verbs import OpenProject, Options, Verbs, add_json, add_project_verb
from seekers_gui.core.corpus.annotations import undone_words
from seekers_gui.core.errors import UserError
from seekers_gui.core.wording import counted


def register(verbs: Verbs) -> None:
    more = "Without URLs it lists the tag's pages, and without a name the tags. No model learns from tags."
    parser = add_project_verb(verbs, "tag", _tag, "tag pages", more)
    parser.add_argument("name", nargs="?", metavar="NAME", help="the tag, which is made if it is new")
    parser.add_argument("urls", nargs="*", metavar="URL", help="fetched pages")
    change = parser.add_mutually_exclusive_group()
    change.add_argument("--remove", action="store_true", help="take the tag off these pages")
    change.add_argument("--rename", metavar="NEW", help="rename the tag, or merge it into another")
    change.add_argument("--key", metavar="DIGIT", help='its key in the window, from 1 to 9, or "" for none')
    change.add_argument("--delete", action="store_true", help="take the tag off every page, and forget it")
    change.add_argument("--undo", action="store_true", help="undo the last change of tags")
    add_json(parser)

    parser = add_project_verb(verbs, "note", _note, "show or write the note on a page")
    parser.add_argument("url", nargs="?", metavar="URL", help="a fetched page")
    parser.add_argument("text", nargs="?", metavar="TEXT", help='takes the place of its note; "" takes the note off')
    parser.add_argument("--undo", action="store_true", help="undo the last change of a note")


def _tag(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.check import coding

    name = options.name
    of_whole_tag = options.delete or options.rename is not None or options.key is not None
    if options.urls and of_whole_tag:
        raise UserError("--rename, --key and --delete change the whole tag; leave out the URLs.")
    if (of_whole_tag and name is None) or (options.remove and not options.urls):
        raise UserError("Name the tag, and with --remove also the pages to take it off.")
    if options.undo and name is not None:
        raise UserError("--undo takes back the last change of any tag; leave out the name.")
    if options.undo:
        say(undone_words(coding.undo_tags(project)))
    elif options.urls:
        _tag_pages(project, options)
    elif options.delete:
        coding.delete_tag(project, name)
        say(f"Deleted the tag “{name}”.")
    elif options.rename is not None:
        say(f"The tag is now “{coding.rename_tag(project, name, options.rename)}”.")
    elif options.key is not None:
        coding.set_tag_key(project, name, options.key)
        say(f"“{name}” has {f'the key {options.key}' if options.key else 'no key'}.")
    else:
        _list(project, options)


def _tag_pages(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.check import coding, reading

    try:
        ids = {reading.page_at(project, url).id for url in options.urls}
    except UserError as error:
        raise error.within("", " No tag was changed.") from error
    if options.remove:
        coding.untag_pages(project, options.name, ids)
        say(f"Took “{options.name}” off {counted(len(ids), 'page')}.")
    else:
        say(f"Tagged {counted(len(ids), 'page')} “{coding.tag_pages(project, options.name, ids)}”.")


def _list(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.check import coding

    if options.name is not None:
        urls = [page.url for page in coding.pages_tagged(project, options.name)]
        if options.json:
            show_json(urls)
        elif urls:
            show("\n".join(urls))
    elif options.json:
        show_json([asdict(tag) for tag in coding.all_tags(project)])
    elif tags := coding.all_tags(project):
        show_table(("key", "pages", "tag"), ((tag.key, f"{tag.pages:,}", tag.name) for tag in tags))
    else:
        say("There is no tag yet; `seekers tag PROJECT NAME URL` makes one.")


def _note(project: OpenProject, options: Options) -> None:
    from seekers_gui.project.check import coding, reading

    if options.undo == (options.url is not None):
        raise UserError("Name a page, or give --undo alone.")
    if options.undo:
        say(undone_words(coding.undo_note(project)))
        return
    page = reading.page_at(project, options.url)
    if options.text is not None:
        coding.set_note(project, page.id, options.text)
        say("Stored the note." if options.text.strip() else "Took the note off.")
    elif note := coding.codings_of(project, [page.id])[page.id].note:
        show(note)
    else:
        say("The page has no note.")
