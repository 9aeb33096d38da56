<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Epitaph of a wife: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX018</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Lugdunensis</placeName></origPlace>
              <origDate notBefore="0151" notAfter="0250">AD 151-250</origDate>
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
          <lb n="2"/>et memoriae aet<gap reason="lost" quantity="5" unit="character"/>
          <lb n="3"/>Sextiliae Pervincae
          <lb n="4"/>Iulius Maternianus
          <lb n="5"/>coniugi karissimae
          <lb n="6"/>ponendum curavit et
          <lb n="7"/>sub <gap reason="lost" extent="unknown" unit="character"/> dedicavit
        </ab>
      </div>
    </body>
  </text>
</TEI>
