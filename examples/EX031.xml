<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Building of a temple: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX031</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Africa Proconsularis</placeName></origPlace>
              <origDate notBefore="0161" notAfter="0180">AD 161-180</origDate>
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
          <lb n="1"/>Pro salute <expan><abbr>Imp</abbr><ex>eratoris</ex></expan> <expan><abbr>Caes</abbr><ex>aris</ex></expan> <expan><abbr>M</abbr><ex>arci</ex></expan> Aureli Antonini <expan><abbr>Aug</abbr><ex>usti</ex></expan>
          <lb n="2"/><expan><abbr>Q</abbr><ex>uintus</ex></expan> Pomponianus Victor <expan><abbr>flam</abbr><ex>en</ex></expan> <expan><abbr>perp</abbr><ex>etuus</ex></expan>
          <lb n="3"/><gap reason="lost" quantity="1" unit="line"/>
          <lb n="4"/>templum cum porticibus sua pe<gap reason="lost" quantity="5" unit="character"/>
          <lb n="5"/>fecit idemque <gap reason="lost" extent="unknown" unit="character"/> <expan><abbr>d</abbr><ex>ecreto</ex></expan> <expan><abbr>d</abbr><ex>ecurionum</ex></expan>
        </ab>
      </div>
    </body>
  </text>
</TEI>
