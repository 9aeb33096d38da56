<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Christian epitaph: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX023</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Roma</placeName></origPlace>
              <origDate notBefore="0351" notAfter="0450">AD 351-450</origDate>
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
          <lb n="1"/>Benemerenti Gaudentiolae
          <lb n="2"/>quae <choice><corr>v</corr><sic>b</sic></choice>ixit annos XXII
          <lb n="3"/>menses V deposita
          <lb n="4"/>III Idus Maias in <gap reason="lost" quantity="4" unit="character"/>
        </ab>
      </div>
    </body>
  </text>
</TEI>
