"""Made-up comments in three languages, as every combination of a few openings and endings."""

from itertools import product

_PARTS = {
    "en": {
        True: (
            [
                "Earn easy money from home",
                "Cheap pills with no prescription",
                "Win big at our casino",
                "Free bonus",
            ],
            ["click my profile", "write to me today", "limited offer", "register now", "only this week"],
        ),
        False: (
            [
                "Thanks for the article",
                "I disagree with the author",
                "The second example helped",
                "Good point",
            ],
            [
                "the chart explains it",
                "I will try it at work",
                "more on indexes please",
                "well argued",
                "see above",
            ],
        ),
    },
    "ru": {
        True: (
            [
                "Быстрый заработок без вложений",
                "Лучшее казино и ставки",
                "Дешёвые кредиты всем",
                "Дарим бонусы",
            ],
            [
                "пишите в личку",
                "жми на профиль",
                "успей сегодня",
                "регистрируйся сейчас",
                "выплаты каждый день",
            ],
        ),
        False: (
            ["Спасибо за статью", "Не согласен с автором", "Второй пример помог", "Интересная мысль"],
            [
                "график всё объясняет",
                "попробую на работе",
                "жду продолжения",
                "хорошо написано",
                "смотри выше",
            ],
        ),
    },
    "zh": {
        True: (
            ["在家轻松赚钱", "低价代开发票", "网上赌场注册送彩金", "无抵押快速贷款"],
            ["加我微信", "马上联系客服", "名额有限", "点击头像领取", "日结佣金"],
        ),
        False: (
            ["谢谢作者的文章", "我不同意这个观点", "第二个例子很有帮助", "写得很清楚"],
            ["图表说明了问题", "我会在工作中试试", "期待下一篇", "论证充分", "请看上文"],
        ),
    },
}


def samples(language, *, spam):
    return [f"{opening}, {ending}" for opening, ending in product(*_PARTS[language][spam])]
