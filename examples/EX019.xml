<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>Epitaph of a legionary: an illustration that records no real stone</title></titleStmt>
      <publicationStmt>
        <authority>Examples</authority>
        <idno type="filename">EX019</idno>
      </publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><repository>None</repository></msIdentifier>
          <history>
            <origin>
              <origPlace><placeName type="province">Germania superior</placeName></origPlace>
              <origDate notBefore="0014" notAfter="0043">AD 14-43</origDate>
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
          <lb n="1"/><expan><abbr>C</abbr><ex>aius</ex></expan> Vibulenus <expan><abbr>C</abbr><ex>ai</ex></expan> <expan><abbr>f</abbr><ex>ilius</ex></expan>
          <lb n="2"/><expan><abbr>Pol</abbr><ex>lia</ex></expan> Pollentia <expan><abbr>mil</abbr><ex>es</ex></expan>
          <lb n="3"/><expan><abbr>leg</abbr><ex>ionis</ex></expan> XIIII <expan><abbr>Gem</abbr><ex>inae</ex></expan> <expan><abbr>ann</abbr><ex>orum</ex></expan> XL
          <lb n="4"/><expan><abbr>stip</abbr><ex>endiorum</ex></expan> XIX <expan><abbr>h</abbr><ex>ic</ex></expan> <expan><abbr>s</abbr><ex>itus</ex></expan> <expan><abbr>e</abbr><ex>st</ex></expan>
          <lb n="5"/>frater ex <gap reason="lost" quantity="10" unit="character" precision="low"/> posuit
        </ab>
      </div>
    </body>
  </text>
</TEI>
