"""Writes test/fixtures/locale/expected.json: what other programs read in the samples beside it.

Needs GNU gettext's msgfmt, Java 11 or later, and `pip install translate-toolkit`.
"""

import gettext
import io
import json
import subprocess
import tempfile
from pathlib import Path

from translate.storage import aresource, properties

FOLDER = Path(__file__).parent.parent / "fixtures" / "locale"

JAVA = """
public class Dump {
  public static void main(String[] paths) throws Exception {
    var bundle = new java.util.PropertyResourceBundle(new java.io.FileInputStream(paths[0]));
    for (var key : new java.util.TreeSet<>(bundle.keySet()))
      System.out.write((key + "\\0" + bundle.getString(key) + "\\0").getBytes("UTF-8"));
    System.out.flush();
  }
}
"""

RULES = {
    "ja": "nplurals=1; plural=0;",
    "fr": "nplurals=2; plural=n>1;",
    "is": "nplurals=2; plural=(n%10!=1 || n%100==11);",
    "lv": "nplurals=3; plural=(n==0 ? 0 : n%10==1 && n%100!=11 ? 1 : 2);",
    "sl": "nplurals=4; plural=(n%100==1 ? 1 : n%100==2 ? 2 : n%100==3 || n%100==4 ? 3 : 0);",
    "ar": "nplurals=6; plural=n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;",
}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True).stdout


def shown_by_gettext():
    catalog = gettext.GNUTranslations(io.BytesIO(output("msgfmt", "-o", "-", FOLDER / "ru.po")))._catalog
    return sorted(text for key, text in catalog.items() if key)


def java_properties():
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "Dump.java"
        source.write_text(JAVA)
        parts = output("java", source, FOLDER / "messages_de.properties").decode().split("\0")
    return dict(zip(parts[::2], parts[1::2]))


def android():
    found = {}
    for unit in aresource.AndroidResourceFile.parsefile(str(FOLDER / "strings.xml")).units:
        if unit.xmlelement.tag == "plurals":
            found |= {f"{unit.getid()}[{item.get('quantity')}]": unit.get_xml_text_value(item) for item in unit.xmlelement}
        elif unit.xmlelement.tag == "string":
            found[unit.getid()] = unit.target
    return found


def apple():
    units = properties.stringsutf8file.parsefile(str(FOLDER / "Localizable.strings")).units
    return {unit.name: unit.source for unit in units if unit.name}


expected = {
    "ru.po": shown_by_gettext(),
    "messages_de.properties": java_properties(),
    "strings.xml": android(),
    "Localizable.strings": apple(),
    "formOfOne": {rule: gettext.c2py(rule.split("plural=")[1].rstrip(";"))(1) for rule in RULES.values()},
}
(FOLDER / "expected.json").write_text(json.dumps(expected, ensure_ascii=False, indent=1) + "\n")
