import random

from seekers_gui.project.collect.history import Piece, compared


def test_an_edit_is_shown_by_word_and_a_replaced_line_whole():
    assert compared("Owls\nWe saw five owls today", "Owls\nWe saw six owls today") == [
        Piece("Owls\n", 0),
        Piece("We saw ", 0),
        Piece("five ", -1),
        Piece("six ", 1),
        Piece("owls today", 0),
    ]
    old, new = "The owls of the barn", "Swifts sleep on the wing"
    assert compared(old, new) == [Piece(f"{old}\n", -1), Piece(new, 1)]


def test_a_line_removed_from_the_end_stands_on_its_own():
    assert compared("Owls\nSwifts", "Owls") == [Piece("Owls", 0), Piece("\nSwifts", -1)]


def test_the_pieces_make_up_both_texts():
    chance = random.Random(1)
    for _ in range(200):
        old, new = ("\n".join(" ".join(chance.choices("abc", k=3)) for _ in range(chance.randrange(5))) for _ in "ab")
        pieces = compared(old, new)
        assert "".join(piece.text for piece in pieces if piece.sign >= 0) == new
        assert "".join("".join(piece.text for piece in pieces if piece.sign <= 0).split()) == "".join(old.split())
