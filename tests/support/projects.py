"""Projects for tests. They judge with the embedding model, as users' projects do."""

from seekers_gui.core.corpus.filters import PageFilter
from seekers_gui.core.documents import Example
from seekers_gui.core.events import RunOptions, no_report
from seekers_gui.core.settings import Settings
from seekers_gui.engine.learning.embedding import find_embedding_model
from seekers_gui.net import hub
from seekers_gui.project.collect.crawling import crawl
from seekers_gui.project.collect.creating import Draft, create_project
from seekers_gui.project.collect.inputs import gather_examples
from seekers_gui.store import pages

_HAS_MODEL = hub.cached_model(hub.DEFAULT_MODEL) is not None
QUICK = Settings(
    contact="tests@example.org",
    delay=0,
    allow_private=True,
    use_embeddings=_HAS_MODEL,
    use_transformer=False,
    proxy="none",
)

OWLS = (
    "Owls hunt at night. The barn owl flies silently over the meadow on soft feathers and takes voles in its talons.",
    "The tawny owl nests in hollow trees. Its owlets leave the nest early, and the owls feed them mice and voles.",
    "An owl hears its prey in the dark. Pellets under the roost show what the owl has caught on its night flights.",
)


def new_project(path, seeds, **settings):
    """On the topic of owls."""
    examples = [Example(f"owl-{number}.txt", "Owls", text) for number, text in enumerate(OWLS)]
    return create_project(path, Draft(examples, seeds=list(seeds), settings=QUICK.changed(settings)))


def practice_project(path, practice_web, **settings):
    files = practice_web.write_examples(path.with_name(f"{path.name}-examples"))
    examples = gather_examples([str(file) for file in files], QUICK).items
    return create_project(path, Draft(examples, seeds=practice_web.seeds, settings=QUICK.changed(settings)))


def embedding_of(project):
    return find_embedding_model(project.settings(), project.folder.config.topic(), no_report, download=False)


def corpus_ids(project):
    return {page.id for page in pages.each(project.db, PageFilter(corpus=True))}


def run(project, max_pages=1000, **options):
    """Crawls in this process, and returns the last progress."""
    return crawl(project, RunOptions(max_pages=max_pages, **options), lambda _: None)
