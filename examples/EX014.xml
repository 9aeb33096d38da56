<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Epitaph of a woman: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX014</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Africa Proconsularis</placeName></origPlace>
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
          <lb n="1"/><expan><abbr>D</abbr><ex>is</ex></expan> <expan><abbr>M</abbr><ex>anibus</ex></expan> <expan><abbr>s</abbr><ex>acrum</ex></expan>
          <lb n="2"/>Sittia Namgeddina
          <lb n="3"/>pia vi<gap reason="lost" quantity="3" unit="character"/> annis
          <lb n="4"/>LXXV mensibus II
          <lb n="5"/><expan><abbr>h</abbr><ex>ic</ex></expan> <expan><abbr>s</abbr><ex>ita</ex></expan> <expan><abbr>e</abbr><ex>st</ex></expan> <expan><abbr>o</abbr><ex>ssa</ex></expan> <expan><abbr>t</abbr><ex>ibi</ex></expan> <expan><abbr>b</abbr><ex>ene</ex></expan> <expan><abbr>q</abbr><ex>uiescant</ex></expan>
        </ab>
      </div>
    </body>
  </text>
</TEI>
