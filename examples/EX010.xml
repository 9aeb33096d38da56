<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Epitaph of a wife: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX010</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Roma</placeName></origPlace>
              <origDate notBefore="0101" notAfter="0200">AD 101-200</origDate>
            </origin>
          </history>
        </msDesc>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <div type="edition" xml:lang="la">
        <ab>
          <lb n="1"/><expan><abbr>D</abbr><ex>is</ex></expan> <expan><abbr>M</abbr><ex>anibus</ex></expan>
          <lb n="2"/>Flaviae Synerusae
          <lb n="3"/>coniugi cari<gap reason="lost" quantity="6" unit="character" precision="low"/>
          <lb n="4"/>quae vixit <expan><abbr>ann</abbr><ex>is</ex></expan> XXVIII
          <lb n="5"/><expan><abbr>T</abbr><ex>itus</ex></expan> Flavius Onesimianus
          <lb n="6"/>bene <gap reason="lost" extent="unknown" unit="character"/> fecit
        </ab>
      </div>
    </body>
  </text>
</TEI>
