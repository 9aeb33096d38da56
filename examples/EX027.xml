<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Milestone of Severus: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX027</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Raetia</placeName></origPlace>
              <origDate notBefore="0201" notAfter="0201">AD 201</origDate>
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
          <lb n="1"/><expan><abbr>Imp</abbr><ex>erator</ex></expan> <expan><abbr>Caes</abbr><ex>ar</ex></expan> <expan><abbr>L</abbr><ex>ucius</ex></expan> Septimius
          <lb n="2"/>Severus Pius Per<gap reason="lost" quantity="5" unit="character"/> <expan><abbr>Aug</abbr><ex>ustus</ex></expan>
          <lb n="3"/>et <expan><abbr>Imp</abbr><ex>erator</ex></expan> <expan><abbr>Caes</abbr><ex>ar</ex></expan> <expan><abbr>M</abbr><ex>arcus</ex></expan> Aurelius
          <lb n="4"/>Antoninus Pius <expan><abbr>Aug</abbr><ex>ustus</ex></expan>
          <lb n="5"/><del rend="erasure">et <expan><abbr>P</abbr><ex>ublius</ex></expan> Septimius Geta</del>
          <lb n="6"/>vias et <gap reason="lost" extent="unknown" unit="character"/> restituerunt
          <lb n="7"/><expan><abbr>m</abbr><ex>ilia</ex></expan> <expan><abbr>p</abbr><ex>assuum</ex></expan> XLVII
        </ab>
      </div>
    </body>
  </text>
</TEI>
