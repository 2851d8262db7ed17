from hemicycle.archive.reader import Archive
from hemicycle.identity.linking.duplicates import alike_in_name, alike_in_voice


def test_one_voice_that_was_left_as_two_people_is_the_pair_to_look_at(chamber):
    chamber.hear("monday", 0, 1, 2, 3)
    assert alike_in_voice(Archive(chamber.path)) == set()
    chamber.label("tuesday", (0, 30, 1, 4), (20, 50, 2, 4))  # speakers who talk at once are never linked
    assert alike_in_voice(Archive(chamber.path)) == {tuple(chamber.people("tuesday"))}


def test_names_are_alike_across_a_slip_an_accent_and_the_order_but_not_a_number():
    names = ["Member Alpha", "Member Alhpa", "Député Beta", "BETA, Depute", "Member 1", "Member 2"]
    assert alike_in_name(dict(enumerate(names, 1))) == {(1, 2), (3, 4)}
    assert alike_in_name({}) == set()
