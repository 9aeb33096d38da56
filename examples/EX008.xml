<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Altar of a cohort: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX008</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Britannia</placeName></origPlace>
              <origDate notBefore="0131" notAfter="0200">AD 131-200</origDate>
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
          <lb n="1"/>Deo Marti
          <lb n="2"/>et <expan><abbr>Numinib</abbr><ex>us</ex></expan> <expan><abbr>Aug</abbr><ex>ustorum</ex></expan>
          <lb n="3"/><expan><abbr>coh</abbr><ex>ors</ex></expan> I Tungrorum
          <lb n="4"/>cui <gap reason="lost" extent="unknown" unit="character"/>
          <lb n="5"/><expan><abbr>L</abbr><ex>ucius</ex></expan> Caesennius Varro
          <lb n="6"/><expan><abbr>praef</abbr><ex>ectus</ex></expan> <expan><abbr>v</abbr><ex>otum</ex></expan> <expan><abbr>s</abbr><ex>olvit</ex></expan> <expan><abbr>l</abbr><ex>ibens</ex></expan> <expan><abbr>m</abbr><ex>erito</ex></expan>
        </ab>
      </div>
    </body>
  </text>
</TEI>
