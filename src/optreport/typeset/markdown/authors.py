"""Reads authors and their affiliations, in the forms of Quarto and of the Journal of Open Source Software."""

import re
from dataclasses import dataclass, field

from optreport.errors import suggestion
from optreport.typeset.jinja.marks import Slots
from optreport.typeset.markdown.front_matter import Entry, Field, FrontMatter

_NAME = (
    *("literal", "given", "given-names", "dropping-particle", "non-dropping-particle"),
    *("family", "family-names", "surname", "suffix"),
)
_PLACE = ("group", "department", "name", "address", "city", "region", "state", "postal-code", "country")
_REMARKS = {"corresponding": "Corresponding author", "equal-contrib": "Equal contribution"}
_REMARKS["equal-contributor"] = _REMARKS["equal-contrib"]
_AUTHOR = ("name", *_NAME, "affiliation", "affiliations", "email", "orcid", "id", *_REMARKS)


@dataclass(frozen=True)
class Person:
    name: Entry
    affiliations: list[int]
    email: str = ""
    orcid: str = ""


@dataclass
class Byline:
    slots: Slots
    warnings: list[str]
    people: list[Person] = field(default_factory=list)
    affiliations: list[Entry] = field(default_factory=list)  # and remarks, such as "Equal contribution"
    _numbers: dict[str, int] = field(default_factory=dict)  # by id, and by text

    def read(self, matter: FrontMatter) -> None:
        for index, item in enumerate(matter.items("affiliations"), 1):
            number = self._affiliation(item)
            if not (item.is_mapping and {"index", "id"} & set(item.mapping())):
                self._numbers[str(index)] = number
        listed = len(self.affiliations)
        remarks = []
        for item in matter.items("authors"):
            fields = item.mapping() if item.is_mapping else {}
            person = self._person(item, fields) if item.is_mapping else Person(item.markdown(), [])
            if person.name.text:
                self.people.append(person)
                remarks += [
                    (person, text) for key, text in _REMARKS.items() if key in fields and fields[key].is_on()
                ]
        if not any(person.affiliations for person in self.people):
            for person in self.people:
                person.affiliations.extend(range(1, listed + 1))
        for person, text in remarks:  # after the institutions, whose numbers the author may have chosen
            person.affiliations.append(self._number(Entry(text, person.name.place)))

    def _person(self, item: Field, fields: dict[str, Field]) -> Person:
        self._warn_of_others(fields, _AUTHOR)
        name = fields.get("name")
        parts = name.mapping() if name and name.is_mapping else fields
        joined = name.markdown() if name and not name.is_mapping else _joined(parts, _NAME, " ", item)
        if not name and not joined.text:
            raise item.place.fault("this author has no name. Give `name`, or `given-names` and `surname`")
        places = [
            one for key in ("affiliation", "affiliations") if key in fields for one in fields[key].items()
        ]
        numbers = [number for one in places for number in self._referred(one)]
        email, orcid = (fields[key].plain() if key in fields else "" for key in ("email", "orcid"))
        return Person(joined, list(dict.fromkeys(numbers)), email, orcid.removeprefix("https://orcid.org/"))

    def _referred(self, item: Field) -> list[int]:
        """An author names an affiliation by its index or id, or gives it in full."""
        reference = item.mapping().get("ref") if item.is_mapping else item
        text = reference.plain() if reference else ""
        keys = [key.strip() for key in text.split(",")]
        if all(key in self._numbers for key in keys):
            return [self._numbers[key] for key in keys]
        if reference and (item.is_mapping or re.fullmatch(r"[\d, ]+", text)):
            unknown = next(key for key in keys if key not in self._numbers)
            raise item.place.fault(f"there is no affiliation {unknown}{suggestion(unknown, self._numbers)}")
        return [self._affiliation(item)] if text or item.is_mapping else []

    def _affiliation(self, item: Field) -> int:
        if not item.is_mapping:
            return self._number(item.markdown())
        fields = item.mapping()
        self._warn_of_others(fields, (*_PLACE, "index", "id"))
        number = self._number(_joined(fields, _PLACE, ", ", item))
        self._numbers |= {fields[key].plain(): number for key in ("index", "id") if key in fields}
        return number

    def _number(self, entry: Entry) -> int:
        texts = [self.slots.plain(known.text) for known in [*self.affiliations, entry]]
        if (index := texts.index(texts[-1])) == len(self.affiliations):
            self.affiliations.append(entry)
        return index + 1

    def _warn_of_others(self, fields: dict[str, Field], known: tuple[str, ...]) -> None:
        for key, value in fields.items():
            if key not in known:
                self.warnings.append(
                    value.place.warning(f"the key “{key}” of the front matter has no effect")
                )


def _joined(fields: dict[str, Field], order: tuple[str, ...], separator: str, owner: Field) -> Entry:
    return Entry(separator.join(fields[key].markdown().text for key in order if key in fields), owner.place)
