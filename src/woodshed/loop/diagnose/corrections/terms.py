"""The words of a text that carry meaning, in any script, cut to a form that rewording keeps."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

_STEM_CHARS = 6
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|s|e)$")
_CAMEL = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z])")
_HAN, _HIRAGANA, _KATAKANA = "\u4e00-\u9fff", "\u3040-\u309f", "\u30a0-\u30ff"
# Japanese writes its grammar in hiragana, so leaving that out leaves the nouns and verbs.
_WORD = re.compile(
    rf"(?P<han>[{_HAN}]+)|[{_KATAKANA}]{{2,}}|[^\W\d_{_HAN}{_HIRAGANA}{_KATAKANA}]{{2,}}"
)
_HAN_GRAMMAR = re.compile(
    "然后|一下|一个|现在|可以|什么|好像|没有|[个的了吗吧呢啊呀是我你他它这那就也都在和把请里要不]"
)

_GRAMMAR = frozenset(
    # English
    "the an and or but not no nor do does did don doesn didn isn aren wasn dont to of in on for "
    "with at by from as is are was were be been being it its this that these those there here you "
    "your we our us me my they them their he she can could would should shouldn will shall may "
    "might must have has had haven if when then than so too also just now again any all both each "
    "some what which who why how where about into up out after before once first still only ll ve "
    "re let lets please pls always never instead rather well very really actually maybe "
    # Spanish, Portuguese, French, German, Russian
    "el la los las un una uno de del en con por para que se lo al es os um uma da dos das na nos "
    "não nao com em neste este esta isso eso favor também también sempre siempre nunca le les des "
    "du et est ne pas pour dans ce une il plaît aussi toujours jamais der die den dem ein eine und "
    "ist nicht mit für zu auch bitte immer nie noch не на что это по пожалуйста всегда никогда "
    # Assent and thanks
    "yes yeah yep ok okay sure great cool good nice perfect thanks thank go ahead continue proceed "
    "hey hmm alright sim sí gracias obrigado obrigada continuar continua oui merci ja danke weiter "
    "да спасибо продолжай 继续 谢谢".split()
)


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return _ENDING.sub("", word)[:_STEM_CHARS]


def pairs_of(terms: Sequence[str]) -> set[tuple[str, str]]:
    """Neighbours, in either order."""
    return {(min(pair), max(pair)) for pair in pairwise(terms) if pair[0] != pair[1]}


def terms_of(text: str) -> list[str]:
    """In order. Chinese has no spaces, so each pair of neighbouring characters is a term."""
    text = _CAMEL.sub(" ", unicodedata.normalize("NFKC", text)).casefold()
    terms: list[str] = []
    for match in _WORD.finditer(text):
        if match["han"]:
            for run in _HAN_GRAMMAR.split(match[0]):
                pairs = (run[at : at + 2] for at in range(len(run) - 1))
                terms += [pair for pair in pairs if pair not in _GRAMMAR]
        elif match[0] not in _GRAMMAR:
            terms.append(_stem(match[0]))
    return terms


VERSION_CONTROL = frozenset(
    terms_of(
        "git commit committed push pr prs pull merge rebase branch main master origin remote "
        "request conflict resolve squash stage amend checkout draft sync everything "
        "提交 推送 合并 分支 コミット プッシュ マージ ブランチ プルリク 커밋 푸시"
    )
)
"""When work leaves the checkout is a person's decision, however often they make it."""

GENERAL = frozenset(
    terms_of(
        "make create open add fix fixed change update run use need want think know look see check "
        "try get put take work thing stuff one new other another next last same current separate "
        "issue problem error bug file code implement start finish done right way like sense sound "
        "fail reason bother anything "
        "修改 修复 问题 实现 功能 当前 解决 修正 実装 作成 確認 変更 追加 対応 実行 問題"
    )
)
"""They turn up in any request, so two of them together name no subject."""

COMMONPLACE = GENERAL | VERSION_CONTROL

DOCUMENTATION = frozenset(
    terms_of("doc docs document documentation readme documentação 文档 文書 ドキュメント 문서")
)

FAILING = frozenset(terms_of("fail failure red broken error falhou 失败 失敗 エラー 실패"))

A_PERSONS_CALL = frozenset(
    terms_of(
        "deploy release publish ship merge prod production tag bump migrate revert reset drop "
        "undo send 发布 部署 撤回 デプロイ リリース マージ 公開"
    )
)
"""However often it is asked for, an agent must not take it up unasked."""
