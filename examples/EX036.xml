<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Bilingual epitaph: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX036</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Asia</placeName></origPlace>
              <origDate notBefore="0051" notAfter="0150">AD 51-150</origDate>
            </origin>
          </history>
        </msDesc>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <div type="edition" xml:lang="la">
        <div type="textpart" n="1" xml:lang="la">
          <ab>
            <lb n="1"/><expan><abbr>D</abbr><ex>is</ex></expan> <expan><abbr>M</abbr><ex>anibus</ex></expan>
            <lb n="2"/><expan><abbr>Ti</abbr><ex>berio</ex></expan> Claudio <expan><abbr>Aug</abbr><ex>usti</ex></expan> <expan><abbr>lib</abbr><ex>erto</ex></expan> Eutactiano
            <lb n="3"/>tabulario Claudia Tychice
            <lb n="4"/>coniugi bene <gap reason="lost" quantity="7" unit="character"/> fecit
          </ab>
        </div>
        <div type="textpart" n="2" xml:lang="grc">
          <ab>
            <lb n="1"/><expan><abbr>Τι</abbr><ex>βερίῳ</ex></expan> Κλαυδίῳ Εὐτακτιανῷ
            <lb n="2"/>Κλαυδία Τυχικὴ μνήμης χάριν
          </ab>
        </div>
      </div>
    </body>
  </text>
</TEI>
