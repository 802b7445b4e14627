import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.antispam.samples import samples
from vetka.antispam.features import FEATURE_COUNT, features_of, pack, unpack
from vetka.antispam.model import SUSPECT_ABOVE, Model, train


def trained_on(language):
    return train(
        [(features_of(text), spam) for spam in (True, False) for text in samples(language, spam=spam)]
    )


@pytest.mark.parametrize(
    ("language", "spam", "good"),
    [
        (
            "en",
            "Casinos and bonuses! Registering is free, earning money is easy",
            "The author's charts helped me",
        ),
        ("ru", "Быстрые заработки на ставках, пиши в личку", "Автору спасибо, примеры интересные"),
        ("zh", "想轻松赚钱就联系我微信领取彩金", "这篇文章的例子很清楚"),
    ],
)
def test_it_tells_new_wordings_apart(language, spam, good):
    model = trained_on(language)
    assert model.score(features_of(spam)) > SUSPECT_ABOVE > model.score(features_of(good))


def test_unfamiliar_text_is_not_suspect():
    model = trained_on("en")
    assert all(
        model.score(features_of(text)) < SUSPECT_ABOVE for text in ["", "?", *samples("ru", spam=False)]
    )


def test_a_model_depends_on_its_examples_alone_and_survives_storage():
    assert Model.from_bytes(trained_on("ru").to_bytes()) == trained_on("ru")


def test_decorative_letters_and_invisible_characters_hide_nothing():
    assert features_of("𝐅𝐑𝐄𝐄 bo\u200bnus") == features_of("free bonus")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text())
def test_features_survive_storage(text):
    features = features_of(text)
    assert set(unpack(pack(features))) == features
    assert all(0 <= feature < FEATURE_COUNT for feature in features)
