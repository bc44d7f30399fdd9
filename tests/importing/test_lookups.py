"""`--lookup`"""

import pytest
from imported import imported, refusal


def lookup(table, **options):
    return imported(table, lookup="t", **options)


@pytest.mark.parametrize(
    "keys",
    [
        ("01–05", "06–95", "96–00"),
        ("<6", "6 to 95", ">95"),
        ("5 or less", "6-95", "96+"),
        ("1%-5%", "6%-95%", "96%-100%"),
        ("1, 2, 3, 4, 5", "Other", "≥ 96"),
    ],
)
def test_keys_as_books_write_them(keys):
    found = lookup("d100\tHarm\n" + "".join(f"{key}\t{n}\n" for n, key in enumerate(keys)))
    assert found.value("[t(n) for n in [1, 5, 6, 95, 96, 100]]") == [0, 0, 1, 1, 2, 2]


def test_names_as_keys_and_a_second_key():
    found = lookup("Size,1-4,5+\nSmall,1d4,1d6\nVery Large,2-12,—")
    assert found.value("[t(small, 4), t(small, 9), t(very_large, 1), t(very_large, 5)]") == [
        *("d4", "d6", "2d6", "0")
    ]
    found = lookup("Armor,Cut,Blunt\nMail +1,+2,-1\nHide,0,1")
    assert found.value("[t(mail_plus_1, cut), t(mail_plus_1, blunt), t(hide, blunt)]") == [2, -1, 1]


def test_columns_of_unlike_sorts_are_a_table_each():
    found = lookup("d6,Place,Extra,Effect\n1-2,Limb,—,Drop it\n3-5,Limb,1d4,\n6,Head,1d6,Out cold")
    assert found.value("t_place(3) is limb and t_extra(6) is d6")
    assert found.value("[t_effect(n) for n in [1, 3]]") == ["Drop it", ""]


def test_what_is_met_stays_whole():
    found = lookup("d4,Met\n1-2,1d4 goblins\n3,2d6 wolves\n4,1 ogre")
    assert found.value("[t(2), t(4)]") == ["1d4 goblins", "1 ogre"]


def test_a_mistake_in_the_keys_is_shown_in_the_source():
    found = refusal("Title\nd6,Harm\n1-2,1\n4-6,2", lookup="t")
    assert (found.code, found.file, found.line) == ("gap-in-keys", "table", 4)
    assert refusal("1-2,Miss\n3-6,Hit", lookup="t").code == "no-header"


def test_single_words_are_a_choice_even_if_none_repeats():
    found = lookup("d4,Spot\n1,Head\n2-3,Arm\n4,Leg")
    assert found.value("t(1) is head and t(3) is arm")


def test_the_names_of_the_rules_are_used_again():
    rules = "choice edge: cut, stab, bash\nchoice size: small, large\n"
    found = lookup("Size,Edge\nSmall,Stab\nLarge,Cut", into=rules)
    assert "choice" not in found.text and found.value("t(large) is cut")


@pytest.mark.parametrize(
    ("table", "key"),
    [("d4,Harm\n1,Miss\n2,1d4\n3-4,2d4", ""), ("d4,1,2\n1,Miss,1\n2,1d4,2\n3-4,2d4,3", ", 1")],
)
def test_one_word_among_dice_leaves_them_dice(table, key):
    found = lookup(table)
    assert (found.value(f"t(4{key})"), found.value(f"t_note(1{key})")) == ("2d4", "Miss")


def test_a_key_may_be_any_fraction():
    found = imported("CR,XP\n1/3,100\n1 2/3,200\n2,450", lookup="xp")
    assert [found.value(f"xp({key})") for key in ("1/3", "5/3", "2")] == [100, 200, 450]
